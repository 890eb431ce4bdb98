/** dsh's page supplies this package at run time. Only what every version has is declared. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, ReactElement, ReactNode } from 'react'

  export function Button(
    props: { variant?: 'primary' | 'ghost' | 'outline'; size?: 'md' | 'sm'; icon?: ReactNode } & ButtonHTMLAttributes<HTMLButtonElement>,
  ): ReactElement
}

declare module '*.css' {
  const text: string
  export default text
}
